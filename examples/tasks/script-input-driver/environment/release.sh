set -e
v=${1:?no version given}
echo "driver $v" > RELEASE
