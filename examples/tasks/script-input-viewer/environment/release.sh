set -e
v=${VERSION:?no version given}
echo "viewer $v" > RELEASE
