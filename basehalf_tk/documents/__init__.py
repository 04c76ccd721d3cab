"""Reading PDFs, books and pictures. No widgets."""
