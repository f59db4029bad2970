"""Where photos and their tags come from: folders, tables, data sets and catalogues."""
