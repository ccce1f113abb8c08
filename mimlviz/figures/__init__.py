"""Records into plotly figures and HTML cards. Pure: the widgets and the report share them."""
