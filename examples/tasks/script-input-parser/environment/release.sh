set -e
v=${VERSION:?no version given}
echo "parser $v" > RELEASE
