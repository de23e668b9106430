/** Lists that the API gives a page at a time. */

/**
 * @template Item
 * @param {(query: string) => Promise<{items: Item[], count: number}>} page
 * @returns {Promise<Item[]>}
 */
export async function allPages(page, offset = 0) {
  const { items, count } = await page(`limit=1000&offset=${offset}`);
  const next = offset + items.length;
  return items.length && next < count ? items.concat(await allPages(page, next)) : items;
}
