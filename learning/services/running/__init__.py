"""What commands, pages and the worker start: each reads the whole workspace, then acts."""
