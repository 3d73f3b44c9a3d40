set -e
v=${1:?no version given}
echo "daemon $v" > RELEASE
