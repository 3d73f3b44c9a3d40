set -e
v=${VERSION:?no version given}
echo "client $v" > RELEASE
