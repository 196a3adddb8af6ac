"""The menu, dialogs and panels. Only the desktop loads them."""
