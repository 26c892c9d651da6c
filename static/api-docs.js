const reference = document.getElementById("reference");

SwaggerUIBundle({ domNode: reference, url: reference.dataset.schema, deepLinking: true });
