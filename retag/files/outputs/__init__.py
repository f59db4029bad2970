"""What users take away: tables, sidecars, pages and figures."""
