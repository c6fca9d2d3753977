name: collider-agent-hermes
version: 0.1.0
description: Registers the collider-agent-manager skill.
