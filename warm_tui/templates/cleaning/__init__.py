"""Take secrets and personal details out of what a template sends."""
