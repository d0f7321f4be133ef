"""The basis `model`: gather the evidence, have the operator's model word it, and check what comes back."""
