set -e
v=${VERSION:?no version given}
echo "linter $v" > RELEASE
