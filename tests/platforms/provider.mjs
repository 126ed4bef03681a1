// Serves npm's oidc-provider on loopback, with its own sign-in pages. Any name signs in, with any password.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [folder, site] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(createRequire(`${folder}/`).resolve("oidc-provider")));
const server = createServer().listen(0, "127.0.0.1", () => {
  const issuer = `http://localhost:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: "mlcourse", client_secret: "synthetic", redirect_uris: [`${site}/sso/callback`] }],
    pkce: { required: () => true },
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    findAccount: (_, id) => ({
      accountId: id,
      claims: () => ({ sub: id, email: `${id}@example.edu`, email_verified: true }),
    }),
  });
  server.on("request", provider.callback());
  console.log(issuer);
});
