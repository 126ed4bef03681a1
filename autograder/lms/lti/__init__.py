"""The tool's side of LTI 1.3. It stores nothing. Authlib and joserfc sign and check the tokens."""
