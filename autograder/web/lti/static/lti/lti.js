// Posts a form that only passes a message on, and tells an LMS when registration has ended.
document.querySelector("form[data-at-once]")?.submit();
if (document.querySelector("[data-registered]")) {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
}
