// The page's style and script, as strings. The files of the script share one scope, and main.js runs last.
	.section .rodata
	.globl html_style, html_script
html_style:
	.incbin "report/html/page/page.css"
	.byte 0
html_script:
	.incbin "report/html/page/dom.js"
	.incbin "report/html/page/table.js"
	.incbin "report/html/page/scene.js"
	.incbin "report/html/page/findings.js"
	.incbin "report/html/page/source.js"
	.incbin "report/html/page/structure.js"
	.incbin "report/html/page/dependences.js"
	.incbin "report/html/page/loops.js"
	.incbin "report/html/page/plan.js"
	.incbin "report/html/page/main.js"
	.byte 0

	.section .note.GNU-stack, "", @progbits
