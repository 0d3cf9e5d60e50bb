"""What the console at /ui shows. Its page is in `static`, and its routes are in `routes.console`."""
