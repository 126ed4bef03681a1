"""What both sides of the trust boundary agree on: the rules, the messages and how data is spelt."""
