"""Tables and lists, as people and spreadsheets save them."""
