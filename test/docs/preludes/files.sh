echo '%PDF-1.4' >report.pdf
