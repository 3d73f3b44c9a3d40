set -e
v=${VERSION:?no version given}
echo "plugin $v" > RELEASE
