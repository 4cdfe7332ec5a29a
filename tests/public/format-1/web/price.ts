export const CENTS_PER_KG = 40;

/** What a parcel costs. */
export function price(kg: number): number {
  return Math.ceil(kg) * CENTS_PER_KG;
}
