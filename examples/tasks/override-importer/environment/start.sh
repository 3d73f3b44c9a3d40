source site.env
source app.env
echo "$WORKERS workers"
