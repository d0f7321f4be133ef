"""Choose pairs for a template: by hand into the tray, by suggestion, or by mining."""
