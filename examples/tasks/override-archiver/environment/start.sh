source app.env
source site.env
echo "$WORKERS workers"
