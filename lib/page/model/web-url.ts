/** Graph gives some pages the address of OneNote's home page, which is no link to the page. */
const PLACEHOLDER = /^https?:\/\/(www\.)?onenote\.com\/?(notebooks\/?)?$/i;

export const withoutPlaceholder = (webUrl: string | undefined): string | undefined =>
  webUrl && !PLACEHOLDER.test(webUrl) ? webUrl : undefined;
