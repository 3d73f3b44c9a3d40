set -e
text=$(cat src/a.txt src/b.txt)
echo "$text" > manual.txt
