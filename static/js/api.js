const place = document.getElementById("api-browser");

// Swagger UI's own layout would add a second <main> and a second title to the page.
const insideThePage = ({ React }) => ({
  components: {
    InsideThePage: ({ getComponent, specSelectors }) => {
      const status = specSelectors.loadingStatus();
      const waiting = status === "failed" ? "The document could not be loaded. Reload the page." : "Loading…";
      const parts =
        status === "success"
          ? ["SvgAssets", "AuthorizeBtnContainer", "operations"].map((name) => React.createElement(getComponent(name, true)))
          : [React.createElement("p", { role: "status" }, waiting)];
      return React.createElement("div", { className: "swagger-ui" }, ...parts);
    },
  },
});

SwaggerUIBundle({
  domNode: place,
  url: place.dataset.schema,
  plugins: [insideThePage],
  layout: "InsideThePage",
  syntaxHighlight: false,
});
