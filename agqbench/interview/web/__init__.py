"""The interview as a web page, made on the server."""
