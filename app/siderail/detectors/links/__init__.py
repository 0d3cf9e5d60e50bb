"""Links in prose, Markdown, HTML and arguments, and the hosts that they lead to."""
