"""OCR pages, whose words have boxes: ALTO, PAGE and hOCR."""
