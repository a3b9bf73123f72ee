// The user's key. A tab keeps the one that it began with, whatever other tabs remember later.

const KEY = "linkcast-key";
// A new mark here ends every tab's key, even that of a tab which is asleep or restored later.
const SIGN_OUT = "linkcast-sign-out";

const lastSignOut = () => localStorage.getItem(SIGN_OUT) ?? "";

export function storedKey() {
  if (sessionStorage.getItem(SIGN_OUT) !== lastSignOut()) sessionStorage.removeItem(KEY);
  return sessionStorage.getItem(KEY);
}

export function storeKey(key, lasting) {
  sessionStorage.setItem(KEY, key);
  sessionStorage.setItem(SIGN_OUT, lastSignOut());
  if (lasting) localStorage.setItem(KEY, key);
}

/** For a key that the service refused. Other tabs may hold good ones. */
export function discardKey() {
  if (localStorage.getItem(KEY) === storedKey()) localStorage.removeItem(KEY);
  sessionStorage.removeItem(KEY);
}

export function signOut() {
  localStorage.removeItem(KEY);
  localStorage.setItem(SIGN_OUT, `${Date.now()} ${Math.random()}`);
  dispatchEvent(new Event("storage"));
}

export function onSignOut(callback) {
  let seen = lastSignOut();
  for (const type of ["storage", "pageshow", "visibilitychange"]) {
    addEventListener(type, () => {
      if (seen === lastSignOut()) return;
      seen = lastSignOut();
      sessionStorage.removeItem(KEY);
      callback();
    });
  }
}

if (!storedKey() && localStorage.getItem(KEY)) storeKey(localStorage.getItem(KEY));
