export { type Certificate, type CertifyOptions, certifyThreshold } from "./certify.js";
