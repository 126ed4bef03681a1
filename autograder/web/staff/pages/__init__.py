"""The app's pages. Each module has a blueprint called `page`, and some a navigation entry called `TAB`."""
