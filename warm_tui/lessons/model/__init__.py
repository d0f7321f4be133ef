"""The basis `model`: gather the evidence, have the operator's model word it, and vet what comes back."""
