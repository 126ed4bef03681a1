"""Rosters and grade sheets, as spreadsheets and LMSs save them."""
