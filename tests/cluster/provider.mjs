// The OpenID-certified oidc-provider on loopback, with one client. Any account signs in, with any password.
// Its arguments are its installed folder, its port and the gateway's address.

import { createRequire } from "node:module";

const [folder, port, gateway] = process.argv.slice(2);
const { default: Provider } = await import(createRequire(`${folder}/`).resolve("oidc-provider"));

new Provider(`http://localhost:${port}`, {
  clients: [{ client_id: "voxfold", client_secret: "s3cret", redirect_uris: [`${gateway}/v1/oidc/callback`] }],
  claims: { openid: ["sub"], profile: ["name", "groups"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, name: `Account ${sub}`, groups: [sub] }) }),
}).listen(Number(port), "127.0.0.1", () => console.log("listening"));
