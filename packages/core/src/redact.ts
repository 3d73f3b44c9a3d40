const MASK = "[REDACTED]";

// Every pattern opens with a literal and looks behind only after it, which lets the engine skip ordinary text.
// None can fail after an unbounded scan that another start would repeat, so time is linear.

/** From the header to the footer, or as far as the key goes in output that was cut short. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:[^-]|-(?!----)){40,16000}?-----END [A-Z ]{1,50}-----|(?:[\s\d|:>+]|\\+[rn]){0,40}[\w+/=]{20}(?:[\w+/=]|(?:\s|\\+[rn]){1,40}(?=[\w+/=]{20})){0,16000})/g;

/** Keys that their issuers mark with a prefix. */
const PREFIXES = String.raw`sk-|[sr]k_live_|[sr]k_test_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|AKIA|ASIA|AIza|ya29\.|GOCSPX-|hf_|npm_|pypi-|gsk_|xai-|pplx-|r8_|nvapi-|lsv2_|tvly-|dop_v1_|dckr_pat_|shpat_|hvs\.|SG\.|eyJ`;
const PREFIXED_KEY = new RegExp(
  String.raw`(${PREFIXES})(?<=(?:^|[^\w]|\\[nrt]|%3D|%20)\1)([\w-]{16,})(?:\.[\w-]{16,}){0,4}`,
  "g",
);

const URL_PASSWORD = /(:\/\/[^\s/:@"'[\]]{0,128}:)([^\s/"'\\[\]]{1,256})(?=@[\w[])/g;
const WEBHOOK = /(hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)([\w/-]{20,})/g;
const AUTH_HEADER =
  /((?:authorization\\{0,3}["']?\]? ?[:=] ?\\{0,3}["']?(?:basic|token)|bearer) {1,4})([\w.~+/-]{8,}=*)/gi;

/** A secret's name, then `=`, `:` or, after a flag, a space, then a quoted or a bare value. */
const ASSIGNMENT =
  /(passw(?:or)?d|passphrase|_pass|_pwd|secret|token|credentials?|(?:api|access|secret|private|account|auth|signing|encryption|master|license)[_-]?key)(\\{0,3}["']?\]?[ \t]{0,8}(?:=>|:=|[:=])[ \t]{0,8}|(?<=--[\w-]{1,40}) )(?:(\\{0,3}["'])([^\s"'\\]{4,})(?=\3)|([^\s"'`\\,;&()[\]{}<>]{4,})([([]?))/gi;

const PLACEHOLDER = /^(?:[$<{%[*=:/~]|\.{1,3}\/|(?:none|null|true|false|undefined|string|bytes|optional|required)$)/i;
const VARIABLE = /^[a-z_]+\d?(?:\.[a-z_]\w*)*[.:]?$/i;

function hasLetterAndDigit(value: string): boolean {
  return /\d/.test(value) && /[a-z]/i.test(value);
}

/** Tells a key from a name such as `sk-container-id-1` or `npm_config_user_agent`. */
function looksRandom(value: string): boolean {
  if (/[a-z]/.test(value) && /[A-Z]/.test(value) && /\d/.test(value)) return true;
  return /[a-z\d]{16}/i.test(value);
}

function isSecret(name: string, separator: string, value: string, quoted: boolean): boolean {
  if (PLACEHOLDER.test(value)) return false;
  const isToken = /token$/i.test(name);
  // A tokenizer's or a parser's token is a short word.
  if (isToken && !(value.length >= 8 && (hasLetterAndDigit(value) || looksRandom(value)))) return false;
  if (quoted) return true;
  const isSetting = separator === " " || (name === name.toUpperCase() && /^[=:]/.test(separator));
  if (isSetting) return !/^[A-Z_]+$/.test(value);
  if (VARIABLE.test(value)) return /^[a-z]{20,}$/i.test(value) && separator.trim() !== "=";
  return hasLetterAndDigit(value) || /^\d{6,}$/.test(value);
}

function maskAssignment(
  match: string,
  name: string,
  separator: string,
  quote: string | undefined,
  quoted: string | undefined,
  bare: string | undefined,
  call: string | undefined,
): string {
  const secret = !call && isSecret(name, separator, quoted ?? bare ?? "", quote !== undefined);
  return secret ? `${name}${separator}${quote ?? ""}${MASK}` : match;
}

/** Replaces keys, tokens and passwords with `[REDACTED]` and leaves the rest as it is. */
export function redact(text: string): string {
  return text
    .replace(PRIVATE_KEY, MASK)
    .replace(PREFIXED_KEY, (match, _prefix, body: string) => (looksRandom(body) ? MASK : match))
    .replace(URL_PASSWORD, (match, lead: string, value: string) => (/^[$<{*]/.test(value) ? match : lead + MASK))
    .replace(WEBHOOK, `$1${MASK}`)
    .replace(AUTH_HEADER, (match, lead: string, value: string) =>
      /^[A-Z]?[a-z-]+\.?$|^[A-Z_]+$/.test(value) ? match : lead + MASK,
    )
    .replace(ASSIGNMENT, maskAssignment);
}
