REQUEST_ID=$(toolplane mcp requests create docs --user u2 --json | sed -n 's/^  "\(request_\)\?id": "\(.*\)",$/\2/p')
