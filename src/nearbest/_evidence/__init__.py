"""How strongly the data reject a mean or a contrast. It knows nothing of questions or leaders."""
