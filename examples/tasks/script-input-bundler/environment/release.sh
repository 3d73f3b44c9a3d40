set -e
v=${VERSION:?no version given}
echo "bundler $v" > RELEASE
