function drop(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

/**
 * A double click or a held Enter is one press. Disabling a button is not enough: the answer often
 * comes between the two clicks, and the second may land on a dialog that the first opened.
 */
export function ignoreRepeatedPresses(): void {
  function onPointer(event: MouseEvent): void {
    const { detail, target } = event;
    if (detail < 2 || !(target instanceof Element)) return;
    if (target.matches('dialog') || target.closest('button:not(.icon), [role=switch]')) drop(event);
  }
  function onKey(event: KeyboardEvent): void {
    const { key, repeat, ctrlKey, metaKey, target } = event;
    const isTyping = target instanceof HTMLTextAreaElement && !ctrlKey && !metaKey;
    if (key === 'Enter' && repeat && !isTyping) drop(event);
  }
  addEventListener('mousedown', onPointer, { capture: true });
  addEventListener('click', onPointer, { capture: true });
  addEventListener('keydown', onKey, { capture: true });
}
