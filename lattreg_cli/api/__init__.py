"""One module for each job. The commands call these, and `lattreg_cli` exports them."""
