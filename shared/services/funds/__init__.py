"""Moving a wallet's test tokens into Collider RC1 and out again."""
