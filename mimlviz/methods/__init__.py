"""The methods: each joins a learner to pages or bags. `core/registry.py` names them."""
