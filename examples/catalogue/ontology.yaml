concepts:
  Product:
    properties:
      name: {kind: title, labels: [product]}
      code: {pattern: '[A-Z]{2}-\d{3}', required: true}
      material: {terms: [oak, walnut, brass, steel], multiple: true}
      weight: {labels: [weight]}
      price: {kind: price}
