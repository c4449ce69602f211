title: What Your Data Gives Away
author: ""
copyright: ""
only_build_toc_files: true
exclude_patterns: [".*", "**/.ipynb_checkpoints", _build, build, lib, tests, "*.egg-info"]

execute:
  # book/_ext runs the notebooks, in parallel, with a cache that also watches lib.
  execute_notebooks: "off"
  stderr_output: error

parse:
  myst_enable_extensions: [colon_fence, dollarmath, deflist]

html:
  home_page_in_navbar: true

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: book.tex

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
  local_extensions:
    _ext: book
  config:
    language: en
    mathjax_path: mathjax/tex-chtml.js
    myst_heading_anchors: 3
    mathjax3_config:
      options: {menuOptions: {settings: {inTabOrder: false}}}
      chtml: {matchFontHeight: false, scale: 1.06}
    # Copy an example's code, without its prompts or its output.
    copybutton_prompt_text: '>>> |\.\.\.(?: |$)'
    copybutton_prompt_is_regexp: true
    nb_merge_streams: true
    html_show_copyright: false
    html_theme_options:
      navbar_persistent: [] # with the default, the phone menu is dead and desktop has two searches
      footer_content_items: []
      home_page_in_toc: true
      toc_title: On this page
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_rtype: false
    latex_use_xindy: false
    latex_domain_indices: false
    latex_elements:
      papersize: a4paper
      pointsize: 11pt
      extraclassoptions: oneside
      fncychap: ""
      makeindex: ""
      printindex: ""
      sphinxsetup: >-
        hmargin=27mm, vmargin=26mm, verbatimwithframe=false, VerbatimColor={gray}{0.96},
        TitleColor={gray}{0}, InnerLinkColor={rgb}{0,0.35,0.6}, verbatimhintsturnover=false
      fontpkg: |
        \usepackage{mathpazo}
        \setmainfont{texgyrepagella}[Extension=.otf, UprightFont=*-regular, ItalicFont=*-italic,
          BoldFont=*-bold, BoldItalicFont=*-bolditalic]
        \setsansfont{DejaVu Sans}[Scale=0.88]
        \setmonofont{DejaVu Sans Mono}[Scale=0.82]
      passoptionstopackages: \PassOptionsToPackage{no-math}{fontspec}
      preamble: |
        \tracinglostchars=3 % a character that the font lacks is an error
        \usepackage{newunicodechar}
        \newunicodechar{⁹}{\textsuperscript{9}}
        \newunicodechar{₊}{\textsubscript{+}}
        \makeatletter
        % book/_ext gives results and proofs these classes.
        \newenvironment{sphinxclassresult}
          {\par\medskip\if@nobreak\else\needspace{6\baselineskip}\fi
           \def\FrameCommand{{\color{black!35}\vrule width 1.2pt}\hspace{10pt}}%
           \MakeFramed{\advance\hsize-\width\FrameRestore}\setlength{\parskip}{0.5\baselineskip}}
          {\endMakeFramed}
        \newenvironment{sphinxclassproof}{\par\postdisplaypenalty=10000}{\nopagebreak\hfill$\blacksquare$\par}
        \newenvironment{sphinxclasscell_output}{\sphinxsetup{VerbatimColor={gray}{1}}}{}
        \newcommand{\sectionbreak}{\needspace{10\baselineskip}} % room for the heading, and for a result under it
        \AtBeginEnvironment{sphinxVerbatim}{\@endparpenalty=10000} % or a page can open with an empty frame
        \fancypagestyle{normal}{\fancyhf{}\renewcommand{\headrulewidth}{0.4pt}\renewcommand{\footrulewidth}{0.4pt}
          \fancyhead[R]{\py@HeaderFamily\nouppercase{\leftmark}} % the chapter, in place of the book's title
          \fancyfoot[L]{\py@HeaderFamily\nouppercase{\rightmark}}\fancyfoot[R]{\py@HeaderFamily\thepage}}
        \makeatother
        \setcounter{secnumdepth}{-2} % the titles carry their own numbers
        \addto\captionsenglish{\renewcommand{\contentsname}{Contents}}
        \newcommand{\sliders}[1]{\nopagebreak\vspace{-1ex}{\centering\small\itshape Sliders: #1\par}}
        \newenvironment{bookfigure}{\par\medskip\noindent\begin{minipage}{\linewidth}\small}{\end{minipage}\par\medskip}
      maketitle: |
        \begin{titlepage}\vspace*{60mm}\centering
        {\Huge\bfseries What Your Data Gives Away\par}\vspace{8mm}
        {\Large Differential privacy, maximal leakage\\ and adaptive data analysis\par}
        \end{titlepage}
