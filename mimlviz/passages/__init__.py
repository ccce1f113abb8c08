"""Which passage of a page is about which tag, learnt from tags on whole pages."""
