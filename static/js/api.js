const place = document.getElementById("api-browser");

SwaggerUIBundle({
  domNode: place,
  url: place.dataset.schema,
  validatorUrl: null, // it would send the document's address to an outside service
  syntaxHighlight: false,
  defaultModelsExpandDepth: -1,
});
