import { format, getFormatDateInfo, getFormatFromId, getFormatInfo } from 'numfmt';
import { isOn, type OfficeArchive } from './office-archive.ts';

const DAYS_FROM_1900_TO_1904 = 1_462;
/** Excel's own precision. Further digits are the noise of binary fractions. */
const DIGITS_MAX = 15;

/** How a workbook shows its numbers. A date or a percentage means something else without it. */
export class CellFormats {
  is1904 = false;
  private readonly styles: { pattern: string; isStruck: boolean }[] = [];

  read(archive: OfficeArchive, part: string): Promise<void> {
    const patterns = new Map<string, string>();
    const struckFonts: boolean[] = [];
    return archive.read(part, {
      open: (name, { numFmtId = '0', formatCode = '', fontId, val }) => {
        if (name === 'cellStyleXfs' || name === 'dxfs') return 'skip';
        if (name === 'numFmt') patterns.set(numFmtId, formatCode);
        if (name === 'font') struckFonts.push(false);
        if (name === 'strike') struckFonts[struckFonts.length - 1] = isOn(val);
        if (name === 'xf') {
          const pattern = patterns.get(numFmtId) ?? builtIn(Number(numFmtId));
          this.styles.push({ pattern, isStruck: struckFonts[Number(fontId)] ?? false });
        }
        return undefined;
      },
    });
  }

  isStruck(style: number): boolean {
    return this.styles[style]?.isStruck ?? false;
  }

  /** Dates in ISO's order. A number that is shown rounded is followed by its value. */
  number(stored: string, style: number): string {
    const value = Number(stored);
    if (stored === '' || !Number.isFinite(value)) return stored;
    const exact =
      /^-?\d+$/.test(stored) || Math.abs(value) >= 10 ** DIGITS_MAX
        ? stored
        : String(Number(value.toPrecision(DIGITS_MAX)));
    const pattern = this.styles[style]?.pattern ?? '';
    if (/^(General|@|)$/i.test(pattern)) return exact;
    try {
      const { isDate, isPercent } = getFormatInfo(pattern);
      if (isDate) return this.date(value, pattern);
      const shown = format(pattern, value, { nbsp: false }).trim();
      const digits = Number(shown.replace(/[^\d.]/g, '')) / (isPercent ? 100 : 1);
      const isWhole = Number(digits.toPrecision(DIGITS_MAX)) === Math.abs(Number(exact));
      // A format may show a negative number by its colour alone.
      return isWhole && (value >= 0 || /[-(]/.test(shown))
        ? shown || exact
        : `${shown} (${exact})`.trim();
    } catch {
      return exact;
    }
  }

  private date(value: number, pattern: string): string {
    const { year, month, day } = getFormatDateInfo(pattern);
    if (!year && !month && !day) return format('[hh]:mm:ss', value);
    const iso = Number.isInteger(value) ? 'yyyy-mm-dd' : 'yyyy-mm-dd hh:mm:ss';
    return format(iso, value + (this.is1904 ? DAYS_FROM_1900_TO_1904 : 0));
  }
}

/** Those from 27 to 36 and 50 to 58 are the dates of East Asian editions. */
function builtIn(id: number): string {
  if (id === 32 || id === 33) return 'h:mm:ss';
  const isDate = (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
  // Currencies are those of the reader's machine, which the file does not name.
  if (id >= 5 && id <= 8) return '#,##0.00';
  return isDate ? 'yyyy-mm-dd' : getFormatFromId(id);
}
