"""What a user is doing with a corpus, with no widget: the views only draw what is computed here."""
