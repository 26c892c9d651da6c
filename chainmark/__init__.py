"""The site: settings, URLs, the `chainmark` command, and what spans the other packages."""
