"""What Relweave's data looks like: tables, record types, model cards, ontologies, manifests."""
